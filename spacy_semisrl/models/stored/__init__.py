"""Opening stored models, of this format version or an earlier one."""
