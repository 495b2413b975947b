/** Background threads, and working on several things at once. */
@NullMarked
package io.sfmirror.threads;

import org.jspecify.annotations.NullMarked;
