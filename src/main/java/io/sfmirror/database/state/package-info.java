/** The tables in which sfmirror keeps checkpoints, rejects, problems and the run log. */
@NullMarked
package io.sfmirror.database.state;

import org.jspecify.annotations.NullMarked;
