package io.sfmirror.config;

/** Where in the config a key was found. The more specific come later. */
public enum SetIn {
  NOWHERE,
  DEFAULTS,
  OWN_ENTRY
}
