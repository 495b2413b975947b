package io.sfmirror.config;

/** One item of the object list. */
public record ObjectEntry(NamePattern name, ObjectSettings settings) {}
