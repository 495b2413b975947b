/** The connection to one org. */
@NullMarked
package io.sfmirror.salesforce;

import org.jspecify.annotations.NullMarked;
