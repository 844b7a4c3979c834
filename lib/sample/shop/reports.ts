import type { Model } from "./model";

/** A consumer's view in the `reports` schema, and the job that reads it. */
export type Report = { view: Model; job: string; owner: string };

export const REPORTS: Report[] = [
  {
    job: "send_revenue_digest",
    owner: "finance-reporting",
    view: {
      name: "weekly_revenue",
      columns: { week: "date_trunc('week', r.day)::date", revenue: "sum(r.revenue)" },
      from: "marts.daily_revenue r\ngroup by 1",
    },
  },
  {
    job: "sync_crm_audience",
    owner: "marketing",
    view: {
      name: "top_customers",
      columns: { customer_id: "c.customer_id", email: "c.email", total_paid: "v.total_paid" },
      from: "marts.customer_value v\njoin core.dim_customers c using (customer_id)\nwhere v.total_paid > 1000",
    },
  },
  {
    job: "send_payment_reminders",
    owner: "finance-reporting",
    view: {
      name: "unpaid_orders",
      columns: { order_id: "o.order_id", billing_id: "o.billing_id", amount: "o.amount" },
      from: "finance.fct_orders o\nwhere o.status = 'new'",
    },
  },
];
