/**
 * A small Salesforce org over HTTP. It shares no code with the client, so it can disagree with it.
 */
@NullMarked
package io.sfmirror.simulator;

import org.jspecify.annotations.NullMarked;
