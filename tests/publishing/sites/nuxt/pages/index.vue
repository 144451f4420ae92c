<script setup>
const email = ref("mira.voss@quillon.example");
const phone = ref("+44 20 7946 0321");
const copied = ref(false);

async function copy() {
  await navigator.clipboard.writeText(email.value);
  copied.value = true;
}
</script>

<template>
  <main>
    <h1>Mira Voss</h1>
    <p>Write to <a :href="`mailto:${email}`">{{ email }}</a>.</p>
    <p class="row">Phone: {{ phone }} <button @click="copy">{{ copied ? "Copied" : "Copy" }}</button></p>
    <address>27 Tanners Row<br>Ludwick LW1 4QD</address>
  </main>
</template>
