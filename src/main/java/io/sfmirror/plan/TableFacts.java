package io.sfmirror.plan;

import io.sfmirror.checkpoint.Watermark;
import org.jspecify.annotations.Nullable;

/**
 * What the planner knows of the table's rows.
 *
 * @param max the table's highest watermark, if it has one
 * @param loadedRows how many rows the table has, if a direct load was interrupted; otherwise 0
 */
public record TableFacts(boolean isEmpty, @Nullable Watermark max, long loadedRows) {}
