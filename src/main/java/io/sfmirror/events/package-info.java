/** What {@code run} does between its cycles for the objects that have {@code events: true}. */
@NullMarked
package io.sfmirror.events;

import org.jspecify.annotations.NullMarked;
