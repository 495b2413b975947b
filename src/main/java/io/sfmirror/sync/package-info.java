/** One run of one object, and recovery from a failed attempt. Start at ObjectSync. */
@NullMarked
package io.sfmirror.sync;

import org.jspecify.annotations.NullMarked;
