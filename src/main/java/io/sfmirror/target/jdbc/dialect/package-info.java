/** What differs between databases: types, templates and errors. */
@NullMarked
package io.sfmirror.target.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
