/** Ids, and the way in which rows are handed over. */
@NullMarked
package io.sfmirror.rows;

import org.jspecify.annotations.NullMarked;
