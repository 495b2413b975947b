package io.sfmirror.target.jdbc.merge;

import io.sfmirror.report.Counts;
import io.sfmirror.target.LockedTable;
import java.util.List;

/** What merging a change set does. {@link LockedTable.Applied} explains the last two. */
public record MergeCounts(Counts counts, List<String> skippedAsOlder, long notReturned) {}
