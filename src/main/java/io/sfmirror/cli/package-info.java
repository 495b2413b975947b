/** Commands, their output and their exit codes. */
@NullMarked
package io.sfmirror.cli;

import org.jspecify.annotations.NullMarked;
