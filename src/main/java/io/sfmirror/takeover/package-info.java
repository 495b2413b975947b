/**
 * Keeps another tool's own columns up to date in a table that sfmirror has taken over, so that the
 * queries which go by them stay right. {@code ToolColumn} lists those columns, and {@code
 * TakeOverCheck} decides whether a table can be taken over.
 *
 * <p>A deleted row is <i>marked</i> if the other tool's columns say so, and <i>flagged</i> if
 * sfmirror's {@code _deleted_at} does.
 */
@NullMarked
package io.sfmirror.takeover;

import org.jspecify.annotations.NullMarked;
