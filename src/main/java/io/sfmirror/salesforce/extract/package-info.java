/** Reading all rows of a query or of a delete log, however many calls that takes. */
@NullMarked
package io.sfmirror.salesforce.extract;

import org.jspecify.annotations.NullMarked;
