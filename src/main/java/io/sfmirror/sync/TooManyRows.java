package io.sfmirror.sync;

/** A change of parents reaches more rows than are followed one by one. */
public final class TooManyRows extends RuntimeException {}
