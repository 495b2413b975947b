package io.sfmirror.sync;

/** A change of parents reaches more rows than are followed one by one. */
final class TooManyRows extends RuntimeException {}
