/** Comparing staged rows with the target, and applying them to it. */
@NullMarked
package io.sfmirror.target.jdbc.merge;

import org.jspecify.annotations.NullMarked;
