package io.sfmirror.salesforce.extract;

import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.api.SideBySide;
import java.io.IOException;
import java.io.InputStream;

/** Downloads the contents of base64 fields over REST, for one API call each. */
public final class Bodies {

  /** Reads a body to its end. It is called again if the download breaks off. */
  public interface Receiver<T> {
    T receive(InputStream body) throws IOException;
  }

  private final ApiCalls calls;
  private final RestApi rest;

  Bodies(ApiCalls calls) {
    this.calls = calls;
    this.rest = new RestApi(calls);
  }

  /** Any thread may call this. */
  public <T> T download(String object, String id, String field, Receiver<T> receiver) {
    calls.link().usage().beforeDownload();
    return rest.stream(
        object,
        String.join("/", "sobjects", object, Ids.require(object, id), field),
        reply -> receiver.receive(reply.body()));
  }

  public SideBySide sideBySide() {
    return new SideBySide(calls.link().connections(), "download");
  }
}
