/** How SQL is spelled: types, templates and kinds of error. */
@NullMarked
package io.sfmirror.database.dialect;

import org.jspecify.annotations.NullMarked;
