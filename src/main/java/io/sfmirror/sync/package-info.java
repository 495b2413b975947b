/** Carrying out a sync. Start at {@code OrgSync}. */
@NullMarked
package io.sfmirror.sync;

import org.jspecify.annotations.NullMarked;
