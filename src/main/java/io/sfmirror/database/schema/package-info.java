/** Finding, creating and changing tables. */
@NullMarked
package io.sfmirror.database.schema;

import org.jspecify.annotations.NullMarked;
