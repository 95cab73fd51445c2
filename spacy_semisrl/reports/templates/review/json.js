// Changing users' JSON as text. Parsing it would round long numbers, and fail at NaN.
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]/g;

// Returns the JSON of each item of a list, or of each `"name":value` of an object.
function itemsOf(json) {
  const items = [];
  let [depth, start] = [0, 1];
  for (const { 0: token, index } of json.matchAll(JSON_TOKEN)) {
    depth += { "{": 1, "[": 1, "}": -1, "]": -1 }[token] ?? 0;
    if (depth > 1 || (depth === 1 && token !== ",")) continue;
    items.push(json.slice(start, index));
    start = index + 1;
  }
  return items.filter(Boolean);
}

// Returns a Map from each name of an object to the JSON of its value.
function membersOf(json) {
  return new Map(itemsOf(json).map((member) => {
    const [name] = member.match(JSON_TOKEN);
    return [JSON.parse(name), member.slice(name.length + 1)];
  }));
}

// Returns an object with the JSON `value` under a name, or without that name if the value is undefined.
function withMember(json, name, value) {
  const members = [...membersOf(json).set(name, value)].filter(([, other]) => other !== undefined);
  return `{${members.map(([key, other]) => `${JSON.stringify(key)}:${other}`).join(",")}}`;
}

// Returns JSON in which `change` has replaced what lies at a path of names. "*" stands for each item of a list.
function changedAt(json, [name, ...path], change) {
  if (name === undefined) return change(json);
  if (name === "*") return json.startsWith("[") ? `[${itemsOf(json).map((item) => changedAt(item, path, change)).join(",")}]` : json;
  const value = json.startsWith("{") && membersOf(json).get(name);
  return value ? withMember(json, name, changedAt(value, path, change)) : json;
}

// Returns the JSON of an object, with the members of `rest`, which is JSON already.
function joinedJson(object, rest = "{}") {
  return rest === "{}" ? JSON.stringify(object) : `${JSON.stringify(object).slice(0, -1)},${rest.slice(1)}`;
}

function withList(json, name, items) {
  return `${json.slice(0, -1)},"${name}":[${items.join(",")}]}`;
}
