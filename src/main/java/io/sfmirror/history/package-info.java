/**
 * The key {@code history}: a version for each state that a row has had. Start at {@link History}.
 */
@NullMarked
package io.sfmirror.history;

import org.jspecify.annotations.NullMarked;
