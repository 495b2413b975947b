/** Comparing staged rows with the target, and applying them to it. */
@NullMarked
package io.sfmirror.database.merge;

import org.jspecify.annotations.NullMarked;
