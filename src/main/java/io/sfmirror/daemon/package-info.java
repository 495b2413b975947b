/** The command {@code run}: its schedule, each object's queue of work, health and metrics. */
@NullMarked
package io.sfmirror.daemon;

import org.jspecify.annotations.NullMarked;
