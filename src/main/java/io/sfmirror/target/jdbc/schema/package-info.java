/** Finding, creating and changing tables. */
@NullMarked
package io.sfmirror.target.jdbc.schema;

import org.jspecify.annotations.NullMarked;
