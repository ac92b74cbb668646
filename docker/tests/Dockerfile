# A team's image, as far as the tests are concerned: another program, and another user.
ARG FIELDTRIAL_IMAGE=fieldtrial
FROM ${FIELDTRIAL_IMAGE}
COPY counting_stack.py /
USER 4242
CMD ["python3", "/counting_stack.py"]
