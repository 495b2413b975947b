package io.sfmirror.salesforce.api;

import static java.util.Objects.requireNonNullElse;

import com.sforce.soap.partner.GetDeletedResult;
import com.sforce.soap.partner.GetUpdatedResult;
import com.sforce.soap.partner.GetUserInfoResult;
import com.sforce.soap.partner.LimitInfo;
import com.sforce.soap.partner.LimitInfoHeader_element;
import com.sforce.soap.partner.PartnerConnection;
import com.sforce.soap.partner.QueryResult;
import io.sfmirror.config.Times;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.http.CallLog;
import io.sfmirror.salesforce.http.DescribeTap;
import io.sfmirror.salesforce.http.RecordTap;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.salesforce.http.SoapTransport;
import io.sfmirror.salesforce.http.Tap;
import io.sfmirror.soql.Query;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Partner API calls, in sfmirror's own terms. A getter of force-wsc's results has a value only
 * if {@link Tap} lists its element.
 */
public final class SoapApi {
  public static final int LARGEST_PAGE = 2000;
  public static final int SMALLEST_PAGE = 200;

  /**
   * A page whose rows have gone to the sink.
   *
   * @param locator null on the last page
   * @param announced the size of the whole result
   * @param session the one in which it was read
   */
  public record Page(long rows, @Nullable String locator, long announced, OrgSession session) {}

  private final ApiCalls calls;

  public SoapApi(ApiCalls calls) {
    this.calls = calls;
  }

  public Instant now() {
    Instant now =
        call("Reading Salesforce's clock", Tap.NONE, PartnerConnection::getServerTimestamp)
            .getTimestamp()
            .toInstant();
    calls.shared().login().noteOrgTime(now);
    return now;
  }

  public Caller caller() {
    GetUserInfoResult user = call("Reading the org's Id", Tap.NONE, PartnerConnection::getUserInfo);
    return new Caller(user.getOrganizationId(), user.getUserId(), calls.shared().version());
  }

  public ZoneId userZone() {
    String zone =
        call("Reading the user's time zone", Tap.NONE, PartnerConnection::getUserInfo)
            .getUserTimeZone();
    return Times.zone(requireNonNullElse(zone, "UTC"));
  }

  public List<ObjectSummary> describeGlobal() {
    return Stream.of(
            call("Listing the objects", Tap.NONE, PartnerConnection::describeGlobal).getSobjects())
        .map(
            object ->
                new ObjectSummary(
                    object.getName(),
                    object.getQueryable(),
                    object.getDeprecatedAndHidden(),
                    object.getReplicateable(),
                    object.getKeyPrefix()))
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
    CallLog.soql(soql);
    return calls.make(
        object, session -> page(session, fields, sink, partner -> partner.queryAll(soql)));
  }

  /**
   * A locator may work only in the session that made it. After a renewal its refusal is reported as
   * an expired cursor, and not as an expired session.
   */
  public Page queryMore(String object, Page previous, List<String> fields, RowSink sink) {
    return calls.make(
        object,
        session -> {
          try {
            return page(session, fields, sink, partner -> partner.queryMore(previous.locator()));
          } catch (SalesforceFailure e) {
            throw e.isSessionEnded() && !session.equals(previous.session())
                ? SalesforceFailure.refused(
                    400, "INVALID_QUERY_LOCATOR", "the session in which the query began has ended")
                : e;
          }
        });
  }

  /**
   * Empty if Salesforce answers with an internal error. Some objects do so for every count, so it
   * is not retried.
   */
  public OptionalLong count(Query query) {
    String soql = query.countSoql();
    CallLog.soql(soql);
    return calls.make(
        query.name(),
        session -> {
          try {
            Page page = page(session, List.of(), values -> {}, partner -> partner.queryAll(soql));
            return OptionalLong.of(page.announced());
          } catch (SalesforceFailure e) {
            if (e.is("UNKNOWN_EXCEPTION")) {
              return OptionalLong.empty();
            }
            throw e;
          }
        });
  }

  private Page page(
      OrgSession session,
      List<String> fields,
      RowSink sink,
      SoapTransport.Operation<QueryResult> operation)
      throws IOException {
    RecordTap tap = new RecordTap("records", fields, sink);
    QueryResult result =
        send(
            session,
            tap,
            partner -> {
              partner.setQueryOptions(LARGEST_PAGE);
              return operation.on(partner);
            });
    if (!result.isDone() && result.getQueryLocator() == null) {
      throw new IncompleteRead("Salesforce left a query unfinished without a locator");
    }
    return new Page(
        tap.count(), result.isDone() ? null : result.getQueryLocator(), result.getSize(), session);
  }

  /** From getUpdated, whose list of Ids is not needed. */
  public @Nullable Instant latestDateCovered(String object, Instant start, Instant end) {
    GetUpdatedResult result =
        call(
            object,
            Tap.NONE,
            partner -> partner.getUpdated(object, calendar(start), calendar(end)));
    return instant(result.getLatestDateCovered());
  }

  public DeleteLogCoverage getDeleted(
      String object, Instant start, Instant end, Consumer<String> ids) {
    RecordTap tap =
        new RecordTap(
            "deletedRecords", List.of("id"), values -> ids.accept(Ids.require(object, values[0])));
    GetDeletedResult result =
        call(object, tap, partner -> partner.getDeleted(object, calendar(start), calendar(end)));
    return DeleteLogCoverage.of(start, instant(result.getEarliestDateAvailable()));
  }

  private static Calendar calendar(Instant time) {
    return GregorianCalendar.from(time.atZone(ZoneOffset.UTC));
  }

  private static @Nullable Instant instant(@Nullable Calendar time) {
    return time == null ? null : time.toInstant();
  }

  private <T> T call(String what, Tap tap, SoapTransport.Operation<T> operation) {
    return calls.make(what, session -> send(session, tap, operation));
  }

  private <T> T send(OrgSession session, Tap tap, SoapTransport.Operation<T> operation)
      throws IOException {
    return new SoapTransport(calls.shared().http(), tap)
        .call(
            session.instance(),
            calls.shared().apiVersion().of(session),
            partner -> {
              partner.setSessionHeader(session.token().reveal());
              T result = operation.on(partner);
              noteUsage(partner.getLimitInfoHeader());
              return result;
            });
  }

  private void noteUsage(@Nullable LimitInfoHeader_element header) {
    for (LimitInfo info : header == null ? new LimitInfo[0] : header.getLimitInfo()) {
      if ("API REQUESTS".equals(info.getType())) {
        calls.shared().usage().report(info.getCurrent(), info.getLimit());
      }
    }
  }
}
