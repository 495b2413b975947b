package io.sfmirror.target.jdbc.merge;

import io.sfmirror.report.Counts;
import io.sfmirror.target.LockedTable;

/** What merging a change set does. {@link LockedTable.Applied} explains the last two. */
public record MergeCounts(Counts counts, long skippedAsOlder, long notReturned) {}
