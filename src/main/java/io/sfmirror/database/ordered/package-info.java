/** A part for databases without transactions, where a commit is an order of statements. */
@NullMarked
package io.sfmirror.database.ordered;

import org.jspecify.annotations.NullMarked;
