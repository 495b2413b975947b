/** Options and output. {@code Wiring} lists the features and the databases. */
@NullMarked
package io.sfmirror.cli;

import org.jspecify.annotations.NullMarked;
