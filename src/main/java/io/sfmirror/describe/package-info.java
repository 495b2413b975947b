/** What Salesforce says about its objects and fields. */
@NullMarked
package io.sfmirror.describe;

import org.jspecify.annotations.NullMarked;
