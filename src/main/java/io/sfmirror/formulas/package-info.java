/**
 * Keeps formulas up to date between two refreshes, by following what they read. Start at {@link
 * Formulas}.
 */
@NullMarked
package io.sfmirror.formulas;

import org.jspecify.annotations.NullMarked;
