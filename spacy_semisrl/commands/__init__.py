"""Each command of `semisrl` as a function."""
