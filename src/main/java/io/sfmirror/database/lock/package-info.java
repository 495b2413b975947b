/** Locks by name, and the three kinds that end with their connection: session, row and process. */
@NullMarked
package io.sfmirror.database.lock;

import org.jspecify.annotations.NullMarked;
