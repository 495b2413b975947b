/** When cycles start, and which objects are due in them. */
@NullMarked
package io.sfmirror.schedule;

import org.jspecify.annotations.NullMarked;
