/** Single calls to the SOAP and REST APIs: counted, retried, and kept within the reserve. */
@NullMarked
package io.sfmirror.salesforce.api;

import org.jspecify.annotations.NullMarked;
