/**
 * The database that holds the tables. Start at {@link Target}; {@link Database} is what differs
 * between databases.
 */
@NullMarked
package io.sfmirror.database;

import org.jspecify.annotations.NullMarked;
