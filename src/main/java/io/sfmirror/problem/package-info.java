/** What is known to be wrong with a table, and what of that someone has accepted. */
@NullMarked
package io.sfmirror.problem;

import org.jspecify.annotations.NullMarked;
