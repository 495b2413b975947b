/** The checkpoints, rejects, run history and locks that sfmirror keeps in the database. */
@NullMarked
package io.sfmirror.target.jdbc.state;

import org.jspecify.annotations.NullMarked;
