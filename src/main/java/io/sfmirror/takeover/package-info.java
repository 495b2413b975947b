/**
 * Keeps another tool's own columns up to date in a table that sfmirror has taken over, so that the
 * queries which go by them stay right.
 */
@NullMarked
package io.sfmirror.takeover;

import org.jspecify.annotations.NullMarked;
