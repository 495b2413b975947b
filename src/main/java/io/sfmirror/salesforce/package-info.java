/** Logs in to Salesforce and reads from it over SOAP, REST and Bulk API 2.0. */
@NullMarked
package io.sfmirror.salesforce;

import org.jspecify.annotations.NullMarked;
