/**
 * Change events, over Salesforce's Pub/Sub API. No other package of the client knows gRPC or Avro,
 * so a command that uses no events loads neither.
 */
@NullMarked
package io.sfmirror.events.pubsub;

import org.jspecify.annotations.NullMarked;
