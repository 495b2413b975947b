/** Failures, cancellation and retries. */
@NullMarked
package io.sfmirror.failure;

import org.jspecify.annotations.NullMarked;
