package io.sfmirror.report;

/** A command's result for one object. */
public interface Report {
  Outcome outcome();
}
