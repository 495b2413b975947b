/**
 * A small Salesforce org over HTTP. It shares no code with the client, so it can disagree with it.
 *
 * <p>Where Salesforce's behaviour is unknown, it takes the form that is hardest on a client. It has
 * only what simulate and demo serve; the tests' subclasses add hooks, quirks and transactions.
 */
@NullMarked
package io.sfmirror.simulator;

import org.jspecify.annotations.NullMarked;
