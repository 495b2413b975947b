package io.sfmirror.salesforce.api;

import com.sforce.soap.partner.GetDeletedResult;
import com.sforce.soap.partner.GetUserInfoResult;
import com.sforce.soap.partner.LimitInfo;
import com.sforce.soap.partner.LimitInfoHeader_element;
import com.sforce.soap.partner.PartnerConnection;
import com.sforce.soap.partner.QueryResult;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.http.DescribeTap;
import io.sfmirror.salesforce.http.RecordTap;
import io.sfmirror.salesforce.http.SoapTransport;
import io.sfmirror.salesforce.http.Tap;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Partner API calls, in sfmirror's own terms. */
public final class SoapApi {
  public static final int LARGEST_PAGE = 2000;
  public static final int SMALLEST_PAGE = 200;

  /**
   * A page whose rows have gone to the sink.
   *
   * @param locator null on the last page
   * @param announced the size of the whole result
   */
  public record Page(long rows, @Nullable String locator, long announced) {}

  private final ApiCalls calls;

  public SoapApi(ApiCalls calls) {
    this.calls = calls;
  }

  public Instant now() {
    return call("Reading Salesforce's clock", null, PartnerConnection::getServerTimestamp)
        .getTimestamp()
        .toInstant();
  }

  public Caller caller() {
    GetUserInfoResult user = call("Reading the org's Id", null, PartnerConnection::getUserInfo);
    return new Caller(user.getOrganizationId(), user.getUserId(), calls.link().version());
  }

  public List<ObjectSummary> describeGlobal() {
    return Stream.of(
            call("Listing the objects", null, PartnerConnection::describeGlobal).getSobjects())
        .map(
            object ->
                new ObjectSummary(
                    object.getName(),
                    object.getQueryable(),
                    object.getDeprecatedAndHidden(),
                    object.getReplicateable()))
        .toList();
  }

  public List<ObjectDescription> describe(List<String> names) {
    DescribeTap tap = new DescribeTap();
    call(
        "Describing objects",
        tap,
        partner -> partner.describeSObjects(names.toArray(String[]::new)));
    return tap.describes();
  }

  public Page queryAll(String object, String soql, List<String> fields, RowSink sink) {
    return page(object, fields, sink, partner -> partner.queryAll(soql));
  }

  public Page queryMore(String object, String locator, List<String> fields, RowSink sink) {
    return page(object, fields, sink, partner -> partner.queryMore(locator));
  }

  public long count(Query query) {
    return queryAll(query.name(), query.countSoql(), List.of(), values -> {}).announced();
  }

  private Page page(
      String object,
      List<String> fields,
      RowSink sink,
      SoapTransport.Operation<QueryResult> operation) {
    RecordTap tap = new RecordTap("records", fields, sink);
    QueryResult result =
        call(
            object,
            tap,
            partner -> {
              partner.setQueryOptions(LARGEST_PAGE);
              return operation.on(partner);
            });
    if (!result.isDone() && result.getQueryLocator() == null) {
      throw new IncompleteRead("Salesforce left a query unfinished without a locator");
    }
    return new Page(
        tap.count(), result.isDone() ? null : result.getQueryLocator(), result.getSize());
  }

  public DeleteLogCoverage getDeleted(
      String object, Instant start, Instant end, Consumer<String> ids) {
    RecordTap tap =
        new RecordTap(
            "deletedRecords", List.of("id"), values -> ids.accept(Ids.require(object, values[0])));
    GetDeletedResult result =
        call(object, tap, partner -> partner.getDeleted(object, calendar(start), calendar(end)));
    return DeleteLogCoverage.of(
        start, instant(result.getEarliestDateAvailable()), instant(result.getLatestDateCovered()));
  }

  private static Calendar calendar(Instant time) {
    return GregorianCalendar.from(time.atZone(ZoneOffset.UTC));
  }

  private static @Nullable Instant instant(@Nullable Calendar time) {
    return time == null ? null : time.toInstant();
  }

  private <T> T call(String what, @Nullable Tap tap, SoapTransport.Operation<T> operation) {
    ApiCalls.Link link = calls.link();
    return calls.make(
        what,
        session ->
            new SoapTransport(link.http(), tap)
                .call(
                    session.instance(),
                    link.version(),
                    partner -> {
                      partner.setSessionHeader(session.token().reveal());
                      T result = operation.on(partner);
                      noteUsage(partner.getLimitInfoHeader());
                      return result;
                    }));
  }

  private void noteUsage(@Nullable LimitInfoHeader_element header) {
    for (LimitInfo info : header == null ? new LimitInfo[0] : header.getLimitInfo()) {
      if ("API REQUESTS".equals(info.getType())) {
        calls.link().usage().report(info.getCurrent(), info.getLimit());
      }
    }
  }
}
