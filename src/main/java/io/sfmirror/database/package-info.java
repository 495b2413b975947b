/** Everything that touches the target: dialects, tables, loaders and sfmirror's own tables. */
@NullMarked
package io.sfmirror.database;

import org.jspecify.annotations.NullMarked;
