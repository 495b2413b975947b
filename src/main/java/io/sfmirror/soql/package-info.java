/** Queries for Salesforce, as values. */
@NullMarked
package io.sfmirror.soql;

import org.jspecify.annotations.NullMarked;
