"""The operator's page. It knows no ROS: a `Link` joins it to `brick sort` or to the nodes."""
