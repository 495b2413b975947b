/** HTTP and SOAP on the wire, and the errors that come back. */
@NullMarked
package io.sfmirror.salesforce.http;

import org.jspecify.annotations.NullMarked;
