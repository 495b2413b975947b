package io.sfmirror.simulator;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.StatusRuntimeException;
import java.util.Objects;

/** Checks the headers of each call to the Pub/Sub API. An open stream is not checked again. */
final class PubSubAuth implements ServerInterceptor {
  private final Org org;
  private final Logins logins;

  PubSubAuth(Org org, Logins logins) {
    this.org = org;
    this.logins = logins;
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    try {
      check(headers, Objects.requireNonNull(call.getMethodDescriptor().getBareMethodName()));
    } catch (StatusRuntimeException e) {
      call.close(e.getStatus(), e.getTrailers());
      return new ServerCall.Listener<>() {};
    }
    return next.startCall(call, headers);
  }

  private void check(Metadata headers, String method) {
    String token = header(headers, "accesstoken");
    String instance = header(headers, "instanceurl");
    String tenant = header(headers, "tenantid");
    boolean isThisOrg =
        instance.equals(logins.url())
            && (tenant.equals(org.id()) || tenant.equals(org.id().substring(0, 15)));
    if (!isThisOrg || Logins.isJwt(token) || !logins.use(token)) {
      throw PubSubError.BAD_TOKEN.in(method);
    }
  }

  private static String header(Metadata headers, String name) {
    String value = headers.get(PubSubError.key(name));
    if (value == null || value.isBlank()) {
      throw PubSubError.BLANK_HEADER.in("Base", name);
    }
    return value;
  }
}
