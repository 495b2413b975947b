/** The login flows, and the session that they yield. */
@NullMarked
package io.sfmirror.salesforce.auth;

import org.jspecify.annotations.NullMarked;
