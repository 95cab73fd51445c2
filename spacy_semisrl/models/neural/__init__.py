"""Pretrained encoders, for any model that needs one."""
